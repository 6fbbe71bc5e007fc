"""LlamaIndex's vector store against cusp serve."""

from azure.core.credentials import AzureKeyCredential
from azure.search.documents.indexes import SearchIndexClient
from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters, VectorStoreQuery
from llama_index.vector_stores.azureaisearch import AzureAISearchVectorStore, IndexManagement, MetadataIndexFieldType
from support import DOG, ENDPOINTS, KEY, NOTES, SEA, TEA, TOPICS, embed, expect

NAME = "llamaindex"
NODES = [
    TextNode(
        id_=f"note-{number}",
        text=text,
        embedding=embed(text),
        metadata={"author": author, "year": year, "tags": [str(year), "note"]},
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=f"file-{year}")},
    )
    for number, (text, author, year) in enumerate(NOTES)
]


def run(endpoint: str) -> None:
    admin = SearchIndexClient(endpoint, AzureKeyCredential(KEY))
    store = AzureAISearchVectorStore(
        admin,
        index_name=NAME,
        index_management=IndexManagement.CREATE_IF_NOT_EXISTS,
        id_field_key="id",
        chunk_field_key="chunk",
        embedding_field_key="embedding",
        metadata_string_field_key="metadata",
        doc_id_field_key="doc_id",
        embedding_dimensionality=len(TOPICS),
        filterable_metadata_field_keys={
            "author": "author",
            "year": ("year", MetadataIndexFieldType.INT32),
            "tags": ("tags", MetadataIndexFieldType.COLLECTION),
        },
    )
    store.add(NODES)

    def texts(mode: str, text: str, k: int, *filters: MetadataFilter) -> list[str]:
        chosen = MetadataFilters(filters=list(filters)) if filters else None
        query = VectorStoreQuery(embed(text), k, query_str=text, mode=mode, filters=chosen)
        return [node.get_content() for node in store.query(query).nodes]

    expect(texts("default", "ocean", 1), [SEA])
    expect(texts("sparse", "swimming guest", 5), [SEA])  # en.lucene stems both words
    expect(texts("hybrid", "a puppy in my room", 1), [DOG])
    expect(texts("semantic_hybrid", "where is tea served?", 3)[0], TEA)
    expect(texts("default", "puppy", 5, MetadataFilter(key="author", value="O'Neil")), [SEA])
    expect(texts("default", "puppy", 5, MetadataFilter(key="year", operator=">", value=2021)), [DOG, TEA])
    expect(texts("default", "drink", 5, MetadataFilter(key="tags", operator="in", value=["2021", "2023"])), [TEA, SEA])

    # It pages by skip, 1,000 at a time, and in no stated order.
    expect(sorted(node.node_id for node in store.get_nodes()), sorted(node.node_id for node in NODES))

    store.delete("file-2000")
    store.delete_nodes(["note-0", "note-1"])
    expect([node.get_content() for node in store.get_nodes()], [TEA])
    admin.delete_index(NAME)


for each in ENDPOINTS:
    run(each)
