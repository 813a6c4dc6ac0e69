"""What only Snakemake needs: jobs and their keys, resources, the lock and the console."""
