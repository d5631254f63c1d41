"""Labs declared as data, the widgets that show them, and each lesson's labs."""
