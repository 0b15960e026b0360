"""Tables: reading them, the roles of their columns, preparation and samples."""
