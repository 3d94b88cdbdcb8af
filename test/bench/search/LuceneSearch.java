import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FloatDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.facet.Facets;
import org.apache.lucene.facet.FacetsCollector;
import org.apache.lucene.facet.FacetsConfig;
import org.apache.lucene.facet.sortedset.DefaultSortedSetDocValuesReaderState;
import org.apache.lucene.facet.sortedset.SortedSetDocValuesFacetCounts;
import org.apache.lucene.facet.sortedset.SortedSetDocValuesFacetField;
import org.apache.lucene.facet.sortedset.SortedSetDocValuesReaderState;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DoubleValuesSource;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * The baseline of the search benchmark: Lucene in this process.
 *
 * It indexes a file of datasets into a folder, and prints the milliseconds that this took and the
 * size of the index in bytes.  Then it reads lines of tab-separated queries from standard input.
 * For each line, it prints the mean time of a query and the total number of matches.
 */
public final class LuceneSearch
{
	private static final List<String> FACETS = List.of("schema", "type", "tag");

	private final IndexSearcher searcher;
	private final SortedSetDocValuesReaderState facetState;
	private final QueryBuilder words;

	private LuceneSearch(Directory directory, Analyzer analyzer) throws IOException
	{
		searcher = new IndexSearcher(DirectoryReader.open(directory));
		facetState = new DefaultSortedSetDocValuesReaderState(searcher.getIndexReader());
		words = new QueryBuilder(analyzer);
	}

	/** Converts one input line, whose fields are FACETS, ref, prior, name, description and body. */
	private static Document documentOf(String[] fields)
	{
		Document document = new Document();
		for (int i = 0; i < FACETS.size(); i++)
		{
			if (!fields[i].isEmpty())
				document.add(new SortedSetDocValuesFacetField(FACETS.get(i), fields[i]));
		}
		document.add(new StoredField("ref", fields[3]));
		document.add(new FloatDocValuesField("prior", 1 + Float.parseFloat(fields[4])));
		document.add(new TextField("name", fields[5], Field.Store.YES));
		document.add(new StoredField("description", fields[6]));
		document.add(new TextField("body", fields[7], Field.Store.NO));
		return document;
	}

	private static void
	index(Path datasets, Directory directory, Analyzer analyzer) throws IOException
	{
		FacetsConfig facets = new FacetsConfig();
		try (IndexWriter writer = new IndexWriter(
				 directory, new IndexWriterConfig(analyzer).setRAMBufferSizeMB(256));
			 BufferedReader lines = Files.newBufferedReader(datasets))
		{
			for (String line = lines.readLine(); line != null; line = lines.readLine())
				writer.addDocument(facets.build(documentOf(line.split("\t", -1))));
			writer.forceMerge(1);
		}
	}

	private Query
	parse(String text)
	{
		BooleanQuery.Builder all = new BooleanQuery.Builder();
		for (String word : text.split(" "))
		{
			BooleanQuery.Builder either = new BooleanQuery.Builder();
			either.add(new BoostQuery(words.createBooleanQuery("name", word), 3), Occur.SHOULD);
			either.add(words.createBooleanQuery("body", word), Occur.SHOULD);
			all.add(either.build(), Occur.MUST);
		}
		return FunctionScoreQuery.boostByValue(all.build(),
											   DoubleValuesSource.fromFloatField("prior"));
	}

	/** Reads the top 20 hits and the facets, and returns the number of matches. */
	private long
	search(String text) throws IOException
	{
		FacetsCollector matches = new FacetsCollector();
		TopDocs top = FacetsCollector.search(searcher, parse(text), 20, matches);
		Facets facets = new SortedSetDocValuesFacetCounts(facetState, matches);
		for (String facet : FACETS)
			facets.getTopChildren(100, facet);
		for (ScoreDoc hit : top.scoreDocs)
			searcher.doc(hit.doc);
		return top.totalHits.value;
	}

	private void measure(String[] queries) throws IOException
	{
		long total = 0;
		long start = System.nanoTime();
		for (String query : queries)
			total += search(query);
		System.out.println((System.nanoTime() - start) / 1e6 / queries.length + " " + total);
	}

	public static void main(String[] arguments) throws IOException
	{
		Analyzer analyzer = CustomAnalyzer.builder()
								.withTokenizer("standard")
								.addTokenFilter("lowercase")
								.addTokenFilter("snowballPorter", "language", "English")
								.build();
		Directory directory = new MMapDirectory(Path.of(arguments[1]));
		long start = System.nanoTime();
		long bytes = 0;

		index(Path.of(arguments[0]), directory, analyzer);
		for (String file : directory.listAll())
			bytes += directory.fileLength(file);
		System.out.println((System.nanoTime() - start) / 1e6 + " " + bytes);

		LuceneSearch lucene = new LuceneSearch(directory, analyzer);
		BufferedReader input =
			new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
		for (String line = input.readLine(); line != null; line = input.readLine())
			lucene.measure(line.split("\t"));
	}
}
