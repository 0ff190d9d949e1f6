"""The application: settings, wiring, command line, HTTP API and console."""
