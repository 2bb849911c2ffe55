"""Small observers. Each looks at the steps that a study plays, and gives one kind of fact."""
