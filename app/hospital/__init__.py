"""The hospital's PACS and worklist in the window: their settings, and looking an order up."""
