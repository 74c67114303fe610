"""What people read of a run or a study: pages, workbooks and figures. It knows no model."""
