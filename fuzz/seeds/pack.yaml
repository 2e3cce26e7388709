abuse: scam
tags:
- address: a
  category: exchange
