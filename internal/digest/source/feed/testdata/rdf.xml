<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel rdf:about="https://papers.example/"><title>Papers</title><items><rdf:Seq><rdf:li rdf:resource="https://papers.example/1"/></rdf:Seq></items></channel>
  <item rdf:about="https://papers.example/1">
    <title>Moss&eacute;s</title><link>/1</link><description>An abstract.</description><dc:date>2027-03-22</dc:date>
  </item>
</rdf:RDF>
