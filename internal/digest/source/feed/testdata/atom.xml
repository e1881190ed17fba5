<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/" xml:base="https://forge.example/tarn/">
  <title type="html">Release &lt;em&gt;notes&lt;/em&gt;</title>
  <entry>
    <id>tag:forge.example,2008:1</id>
    <updated>2027-03-22T09:00:00.123+01:00</updated>
    <link rel="replies" href="comments"/>
    <link rel="alternate" type="text/html" href="releases/v2"/>
    <source><title>Another feed</title></source>
    <title>v2 “Lichen”</title>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>T<b>w</b>o &lt;b&gt;</p></div></content>
  </entry>
  <entry>
    <id>yt:video:abc</id>
    <title>Roofing, part 2</title>
    <link rel="alternate" href="javascript:alert(1)"/>
    <published>2027-03-21T20:00:00+00:00</published>
    <updated>2027-03-22T09:59:00+00:00</updated>
    <media:group><media:title>Other</media:title><media:description>A video.</media:description></media:group>
  </entry>
</feed>
