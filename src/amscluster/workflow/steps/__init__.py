"""One module for each rule, so that a change to the code reruns only the rules that use it."""
