"""Knowledge graphs as references: from files, tables, indexes and SPARQL endpoints."""
