"""A study's folder, local or remote: its layout, lock and plan, its trials and their spend."""
