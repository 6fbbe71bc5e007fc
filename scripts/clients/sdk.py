"""Azure's Python SDK against cusp serve. It runs on versions 11 and 12."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from azure.core.credentials import AccessToken, AzureKeyCredential
from azure.core.exceptions import HttpResponseError
from azure.search.documents import SearchClient, SearchIndexingBufferedSender
from azure.search.documents.indexes import SearchIndexClient, models
from azure.search.documents.models import VectorizedQuery
from support import ENDPOINTS, KEY, QUERY_KEY, expect

NAME = "python-sdk"
PARCELS = [
    {
        "id": f"p={i}",
        "label": "fragile glass" if i % 2 else "heavy books",
        "weight": i,
        "sent": datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=i),
        "position": [float(i), 1.0],
    }
    for i in range(1100)
]


class KeyAsToken:
    """Stands where an app has DefaultAzureCredential."""

    def get_token(self, *scopes: str, **options: object) -> AccessToken:
        return AccessToken(KEY, int(time.time()) + 3600)


def status(call: Callable[[], object]) -> object:
    try:
        call()
    except HttpResponseError as error:
        return error.status_code
    return "no error"


def create(admin: SearchIndexClient) -> None:
    euclidean = models.HnswParameters(metric="euclidean")
    fields = [
        models.SimpleField(name="id", type="Edm.String", key=True),
        models.SearchableField(name="label", facetable=True),
        models.SimpleField(name="weight", type="Edm.Int32", filterable=True, sortable=True, facetable=True),
        models.SimpleField(name="sent", type="Edm.DateTimeOffset", filterable=True),
        models.SearchField(
            name="position", type="Collection(Edm.Single)", vector_search_dimensions=2, vector_search_profile_name="p"
        ),
    ]
    vectors = models.VectorSearch(
        algorithms=[models.HnswAlgorithmConfiguration(name="a", parameters=euclidean)],
        profiles=[models.VectorSearchProfile(name="p", algorithm_configuration_name="a")],
    )
    suggesters = [models.SearchSuggester(name="s", source_fields=["label"])]
    admin.create_index(models.SearchIndex(name=NAME, fields=fields, vector_search=vectors, suggesters=suggesters))

    # Apps read a definition, add a field and write it back.
    index = admin.get_index(NAME)
    index.fields.append(models.SimpleField(name="note", type="Edm.String"))
    expect(admin.create_or_update_index(index).fields[-1].name, "note")
    expect(NAME in list(admin.list_index_names()), True)


def query(client: SearchClient) -> None:
    def weights(text: str | None, **options: Any) -> list[int]:  # noqa: ANN401
        return [hit["weight"] for hit in client.search(text, **options)]

    parcel = client.get_document("p=7", selected_fields=["sent", "note"])
    expect((parcel["sent"], parcel["note"]), ("2025-01-08T00:00:00Z", "wet"))
    expect(weights("glass", filter="weight lt 6", order_by=["weight desc"]), [5, 3, 1])
    expect(weights("*", filter="sent lt 2025-01-03T00:00:00Z", order_by=["weight"]), [0, 1])

    found = client.search("glass", facets=["weight,values:100"], include_total_count=True, highlight_fields="label")
    expect(found.get_count(), 550)
    expect([bucket["count"] for bucket in found.get_facets()["weight"]], [50, 500])
    expect(next(found)["@search.highlights"], {"label": ["fragile <em>glass</em>"]})

    near = [VectorizedQuery(vector=[40.2, 1], fields="position", k_nearest_neighbors=3)]
    expect(weights(None, vector_queries=near), [40, 41, 39])
    expect(weights("books", vector_queries=near, top=1), [40])
    expect(sorted(weights("glass", vector_queries=near, top=2)), [39, 41])
    expect([item["text"] for item in client.autocomplete("fra", "s")], ["fragile"])
    expect(len(client.suggest("fra", "s", top=3)), 3)

    # Pages hold 50 by default, and never more than 1,000.
    expect(weights("*", filter="weight lt 120", order_by=["weight"]), list(range(120)))
    expect(weights("*", top=1050, order_by=["weight"], select=["weight"]), list(range(1050)))


def run(endpoint: str) -> None:
    admin = SearchIndexClient(endpoint, AzureKeyCredential(KEY))
    create(admin)
    with SearchIndexingBufferedSender(endpoint, NAME, AzureKeyCredential(KEY)) as sender:
        sender.upload_documents(PARCELS[:600])
    writer = SearchClient(endpoint, NAME, KeyAsToken())
    expect({result.succeeded for result in writer.upload_documents(PARCELS[600:])}, {True})
    merged = writer.merge_documents([{"id": "p=7", "note": "wet"}, {"id": "absent", "note": "wet"}])
    expect([result.status_code for result in merged], [200, 404])

    reader = SearchClient(endpoint, NAME, AzureKeyCredential(QUERY_KEY))
    query(reader)
    expect(status(lambda: reader.delete_documents([{"id": "p=0"}])), 403)

    writer.delete_documents([{"id": "p=0"}, {"id": "p=1"}])
    expect(reader.get_document_count(), 1098)
    admin.delete_index(NAME)
    expect(status(lambda: admin.get_index(NAME)), 404)


for each in ENDPOINTS:
    run(each)
