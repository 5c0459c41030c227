"""Documents from Paperless-ngx: by webhook, by polling a tag, or all at once."""
