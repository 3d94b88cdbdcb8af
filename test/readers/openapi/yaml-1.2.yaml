%YAML 1.2
---
openapi: 3.1.0
paths:
  /a:
    get:
      summary: "\uD83D\uDE00 \\uD83D \uD83D \0 \uFDD00041"
      description: '\uD83D\uDE00'
    put:
      description: |
        	led by a tab
        second
	
	# a comment
    post:
      summary: abc de﷐0041
