"""The audit trail as it is read: entries, searches, seals, verification and exports."""
