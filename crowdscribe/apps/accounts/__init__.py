"""Users, projects, roles and invitations."""
