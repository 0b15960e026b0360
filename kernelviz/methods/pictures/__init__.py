"""The numbers behind each picture. Nothing here draws."""
