"""Related parties: identifiers, addresses, phones, links and ownership."""
