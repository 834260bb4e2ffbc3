"""Study synopsis after Zhao et al. 2014."""
