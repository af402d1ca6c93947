"""Pure rules that decide what a new fact means for a stored one."""
