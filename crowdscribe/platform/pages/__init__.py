"""What pages share and no one app owns: navigation, charts, filters and the look of forms."""
