"""A package, so that its fixtures end with it: Django cannot run beside Playwright's event loop."""
