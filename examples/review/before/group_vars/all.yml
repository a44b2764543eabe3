port: 80
url: "http://example.org:{{ port }}"
