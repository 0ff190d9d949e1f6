"""Files as people save them: tables, events, attachments and exports."""
