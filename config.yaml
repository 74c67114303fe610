# Every setting at its default. Your own file needs only the keys that it changes.
# docs/workflow.md explains each, and docs/crawling.md the crawl.

source: sample            # sample | chinanews | netease | a name under crawl.sites | a path
name: null                # the folder under results/; by default the site's name or the path's stem
updates: []               # paths or globs of later documents; each file is added to the run in clusters/ once
seed: 0

# The delivered clustering, which never sees a label
n_clusters: auto          # the study uses the number of labels instead, where there are labels
embedding_model: null     # a sentence-transformers hub name or folder; needs the embeddings extra
embedding_prompt: null    # read by that model before each text; E5 needs "query: "
vectors: null             # or your own: a .npy file or a table, with a row for each document
sample_size: 20000        # the model is fitted on at most this many documents, and assigns the rest

# The AMS study
selectors: [tfidf, mi, ig, chi, wllr]
metrics: [euclidean, cityblock, cosine, correlation]    # runs are dealt in this order
ensemble_sizes: [40, 80, 120, 160, 200]     # T
repeats: 1                # above 1, scores have a spread and tests of significance
n_terms: auto             # 2000; 400 for the sample, which has fewer words than that
selector_labels: given    # given | inferred; an unlabelled corpus is always inferred
isomap: {neighbors: 30, dimensions: 20}
optimiser: random         # k-means starts: random | k-means++ | swarm (PSO-ACO, much slower)
compare: {}               # variants of the study, as in {few: {n_terms: 500}, many: {n_terms: 5000}}
figure_language: en       # en | zh, for the figures and scores.tex

# The study of K and PSO-ACO
tables: [iris, wine, yeast]                 # names or paths; [] skips it

# Reading a path; null: known by the usual names, or detected
text_column: null
id_column: null
label_column: null
title_column: null
date_column: null
source_column: null       # the outlet
weight_column: null       # a count such as comments or reads; null: none
date_order: null          # dmy | mdy, for dates such as 03/05/2024
encoding: null

# Your own categories; the study does not use them
learn_from: null          # a column: rows with a value there are examples of that category
categories: null          # a YAML file: each category's name, with keywords or none
only_categories: false    # make no other topics, so that every usable document gets a category

# Words
segmenter: rjieba         # rjieba | jieba | whitespace
dictionary: null          # a file in jieba's format: a word a line, then optionally its frequency
stop_words: null          # a file of words to drop, beside the built-in ones

shards: auto              # jobs that share the work on the corpus; auto: one for each 100 MB of text

crawl:
  per_category: 300
  min_per_category: null  # accept a category that ends with this many; null: the full quota
  min_characters: 50      # a shorter body does not count
  since: null             # take only articles from this day on, such as 2026-03-01
  until: null             # and up to this day
  delay: 1.0              # seconds between requests to one host
  concurrency: 4
  timeout: 20.0           # seconds for one response
  retries: 3
  max_retry_after: 60.0   # the longest wait that a site can ask for
  max_page_mb: 10.0
  max_listing_pages: 1000
  max_hours: 12.0
  contact: null           # an address for the User-Agent, so that a site can reach you
  sites: {}
  # sites:
  #   mysite:
  #     categories:
  #       edu: [https://example.org/edu/]     # listing pages, feeds or sitemaps
  #       war: [https://example.org/war.rss]
  #     article_urls: /\d{4}/.+\.html$
