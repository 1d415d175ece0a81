"""What we ask of the chat platforms: their adapters, who is in a room, and where a cron job delivers."""
