"""Small tools that know nothing of news: files, arrays, processes and errors."""
