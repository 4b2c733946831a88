"""What any program needs: files, tables, HTTP, downloads, cores, progress, limits and plug-ins."""
