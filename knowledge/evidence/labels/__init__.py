"""What people have said of single facts."""
