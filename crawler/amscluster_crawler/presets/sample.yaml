# The sample site. Its host does not exist: requests for it go to a server on loopback.
categories:
  edu: http://sample.invalid/edu/
  finance: http://sample.invalid/finance/
  health: http://sample.invalid/health/
  sports: http://sample.invalid/sports/
  war: http://sample.invalid/war/
article_urls: '/\d+\.html$'
body: div.story
title: h1
date: time
