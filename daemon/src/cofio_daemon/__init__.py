"""The Cofio daemon. `app` wires the parts; docs/architecture.md draws them."""
