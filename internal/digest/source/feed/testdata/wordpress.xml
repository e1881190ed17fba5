<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"
	xmlns:content="http://purl.org/rss/1.0/modules/content/"
	xmlns:dc="http://purl.org/dc/elements/1.1/"
	xmlns:atom="http://www.w3.org/2005/Atom"
	xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">
<channel>
	<title>Café Tarn &#8211; Notes</title>
	<atom:link href="https://tarn.example/feed/" rel="self" type="application/rss+xml" />
	<link>https://tarn.example</link>
	<image><title>Logo</title><url>https://tarn.example/logo.png</url></image>
	<item>
		<itunes:title>Episode 4</itunes:title>
		<title>Slates &amp; Vec&lt;T&gt; in Zürich</title>
		<link>https://tarn.example/slates/?a=1&#038;b=2</link>
		<pubDate>Mon, 22 Mar 2027 04:30:00 EDT</pubDate>
		<guid isPermaLink="false">https://tarn.example/?p=12</guid>
		<description><![CDATA[<style>p{}</style><p>It&#8217;s <b>do</b>ne.</p><p>More&nbsp;soon</p>]]></description>
		<content:encoded><![CDATA[<p>The whole text.</p>]]></content:encoded>
	</item>
	<item>
		<guid>https://tarn.example/@ama/1</guid>
		<pubDate>22 Mar 2027 07:00 +0100</pubDate>
		<description>&lt;p&gt;A toot, with R&D&lt;/p&gt;</description>
	</item>
</channel>
</rss>
