"""A store of analysed runs, the batch that fills it, and the questions that it answers."""
