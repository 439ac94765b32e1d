"""What people see of a run: one view, shown as text, as a tab in Airflow, and as a file beside each release."""
