"""Work that is handed to another agent: a child that its parent waits for, or a background job."""
