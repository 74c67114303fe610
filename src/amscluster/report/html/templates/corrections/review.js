// The review view.
