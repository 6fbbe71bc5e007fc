import com.azure.core.credential.AccessToken;
import com.azure.core.credential.AzureKeyCredential;
import com.azure.core.exception.HttpResponseException;
import com.azure.core.util.Context;
import com.azure.search.documents.SearchClient;
import com.azure.search.documents.SearchClientBuilder;
import com.azure.search.documents.SearchDocument;
import com.azure.search.documents.indexes.SearchIndexClient;
import com.azure.search.documents.indexes.SearchIndexClientBuilder;
import com.azure.search.documents.indexes.models.*;
import com.azure.search.documents.models.*;
import com.azure.search.documents.util.SearchPagedIterable;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.publisher.Mono;

/** Azure's Java SDK against cusp serve. The arguments are endpoints, and the environment has the keys. */
public final class Sdk {
  private static final String NAME = "java-sdk";
  private static final String KEY = System.getenv("CUSP_KEY");
  private static final OffsetDateTime NEW_YEAR = OffsetDateTime.parse("2025-01-01T00:00:00Z");

  private Sdk() {}

  public static void main(String[] endpoints) {
    for (String endpoint : endpoints) {
      run(endpoint);
    }
  }

  private static void run(String endpoint) {
    SearchIndexClient admin =
        new SearchIndexClientBuilder().endpoint(endpoint).credential(new AzureKeyCredential(KEY)).buildClient();
    create(admin);

    SearchClient writer = new SearchClientBuilder().endpoint(endpoint).indexName(NAME)
        .credential(request -> Mono.just(new AccessToken(KEY, OffsetDateTime.now().plusHours(1)))).buildClient();
    List<Map<String, Object>> parcels = IntStream.range(0, 120).mapToObj(Sdk::parcel).toList();
    expect(writer.uploadDocuments(parcels).getResults().stream().filter(IndexingResult::isSucceeded).count(), 120L);

    SearchClient reader = new SearchClientBuilder().endpoint(endpoint).indexName(NAME)
        .credential(new AzureKeyCredential(System.getenv("CUSP_QUERY_KEY"))).buildClient();
    query(reader);
    expect(status(() -> reader.deleteDocuments(parcels)), 403);

    writer.deleteDocuments(parcels.subList(0, 2));
    expect(reader.getDocumentCount(), 118L);
    expect(admin.getIndexStatistics(NAME).getDocumentCount(), 118L);
    admin.deleteIndex(NAME);
    expect(status(() -> admin.getIndex(NAME)), 404);
  }

  private static Map<String, Object> parcel(int i) {
    return Map.of("id", "p=" + i, "label", i % 2 == 1 ? "fragile glass" : "heavy books", "weight", i,
        "sent", NEW_YEAR.plusDays(i), "position", List.of((float) i, 1f));
  }

  private static void create(SearchIndexClient admin) {
    HnswParameters euclidean = new HnswParameters().setMetric(VectorSearchAlgorithmMetric.EUCLIDEAN);
    admin.createIndex(new SearchIndex(NAME)
        .setFields(
            new SearchField("id", SearchFieldDataType.STRING).setKey(true),
            new SearchField("label", SearchFieldDataType.STRING),
            new SearchField("weight", SearchFieldDataType.INT32),
            new SearchField("sent", SearchFieldDataType.DATE_TIME_OFFSET),
            new SearchField("position", SearchFieldDataType.collection(SearchFieldDataType.SINGLE))
                .setSearchable(true).setVectorSearchDimensions(2).setVectorSearchProfileName("p"))
        .setVectorSearch(new VectorSearch()
            .setAlgorithms(new HnswAlgorithmConfiguration("a").setParameters(euclidean))
            .setProfiles(new VectorSearchProfile("p", "a"))));

    // Apps read a definition, add a field and write it back.
    SearchIndex index = admin.getIndex(NAME);
    index.getFields().add(new SearchField("note", SearchFieldDataType.STRING));
    expect(admin.createOrUpdateIndexWithResponse(index, false, true, Context.NONE).getValue().getFields().size(), 6);
    expect(admin.listIndexNames().stream().anyMatch(NAME::equals), true);
    expect(admin.getServiceStatistics().getCounters().getIndexCounter().getUsage() > 0, true);
  }

  private static void query(SearchClient client) {
    expect(client.getDocument("p=7", SearchDocument.class).get("sent"), "2025-01-08T00:00:00Z");
    expect(weights(client, "glass", new SearchOptions().setFilter("weight lt 6").setOrderBy("weight desc")),
        List.of(5, 3, 1));

    SearchPagedIterable found =
        client.search("glass", new SearchOptions().setFacets("weight,values:100").setIncludeTotalCount(true), Context.NONE);
    expect(found.getTotalCount(), 60L);
    expect(found.getFacets().get("weight").stream().map(FacetResult::getCount).toList(), List.of(50L, 10L));

    VectorSearchOptions near = new VectorSearchOptions()
        .setQueries(new VectorizedQuery(List.of(40.2f, 1f)).setFields("position").setKNearestNeighborsCount(3));
    expect(weights(client, null, new SearchOptions().setVectorSearchOptions(near)), List.of(40, 41, 39));
    expect(weights(client, "books", new SearchOptions().setVectorSearchOptions(near).setTop(1)), List.of(40));

    // Three pages of at most 50.
    expect(weights(client, "*", new SearchOptions().setOrderBy("weight")), IntStream.range(0, 120).boxed().toList());
  }

  private static List<Object> weights(SearchClient client, String text, SearchOptions options) {
    return client.search(text, options, Context.NONE).stream()
        .map(hit -> hit.getDocument(SearchDocument.class).get("weight")).toList();
  }

  private static int status(Runnable call) {
    try {
      call.run();
      return 0;
    } catch (HttpResponseException refusal) {
      return refusal.getResponse().getStatusCode();
    }
  }

  private static void expect(Object got, Object want) {
    if (!want.equals(got)) {
      throw new AssertionError("got " + got + ", want " + want);
    }
  }
}
