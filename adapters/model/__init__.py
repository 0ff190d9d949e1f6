"""The gateway to OpenAI-compatible model servers, and the company registry."""
