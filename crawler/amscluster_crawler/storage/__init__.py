"""The pages folder: its WARC files, their index, and each listing's bookmark."""
