"""What ten times the work costs, for each way in which a job can grow."""
