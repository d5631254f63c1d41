"""What opens and serves notebooks. Only `cells` and `display` are imported with the package."""
