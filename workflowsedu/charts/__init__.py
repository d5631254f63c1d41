"""Pictures: views lay a run out as marks, an Altair template draws them, a player moves them."""
