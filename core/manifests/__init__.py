"""Tables of labelled frames, from which models are trained, taught and measured."""
