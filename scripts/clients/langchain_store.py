"""LangChain's vector store against cusp serve."""

import asyncio
from collections.abc import Iterable

from azure.core.credentials import AzureKeyCredential
from azure.search.documents.indexes import SearchIndexClient
from langchain_azure_ai.vectorstores import AzureSearch
from langchain_core.documents import Document
from support import DOG, ENDPOINTS, KEY, NOTES, SEA, TEA, embed, expect

NAME = "langchain"


def texts(documents: Iterable[Document]) -> list[str]:
    return [document.page_content for document in documents]


async def run(endpoint: str) -> None:
    store = AzureSearch(endpoint, KEY, NAME, embed, semantic_configuration_name="ranked")
    ids = store.add_texts([text for text, _, _ in NOTES], [{"author": author} for _, author, _ in NOTES])
    expect(store.client.get_document_count(), len(NOTES))

    nearest = store.similarity_search("ocean", k=1, search_type="similarity")
    expect((texts(nearest), nearest[0].metadata["author"]), ([SEA], "O'Neil"))
    # One note has the word and another the meaning.
    expect({DOG, SEA} <= set(texts(store.similarity_search("rooms ocean", k=3))), True)
    expect(texts(store.as_retriever(k=1).invoke("puppy")), [DOG])
    expect(texts(await store.asimilarity_search("drink", k=1)), [TEA])
    expect(texts(store.vector_search("ocean", k=5, filters=f"id eq '{ids[1]}'")), [DOG])

    # This store leaves retrievable out, which hides a vector field, and yet it diversifies by the hits' vectors.
    admin = SearchIndexClient(endpoint, AzureKeyCredential(KEY))
    index = admin.get_index(NAME)
    vectors = next(field for field in index.fields if field.name == "content_vector")
    expect(vectors.retrievable, False)
    vectors.retrievable = True
    admin.create_or_update_index(index)
    diverse = store.max_marginal_relevance_search_with_score("ocean", k=2, fetch_k=5)
    expect((len(diverse), diverse[0][0].page_content), (2, SEA))

    best, _, reranked = store.semantic_hybrid_search_with_score_and_rerank("where do guests swim in the sea?", k=3)[0]
    expect((best.metadata["captions"]["text"], 2 < reranked <= 4), (SEA, True))

    found = [store.hybrid_search_with_score("ocean puppy", k=3, skip=skip) for skip in (0, 1)]
    first, second = ([document.metadata["id"] for document, _ in page] for page in found)
    expect((set(first[:2]), second[:2]), (set(ids[:2]), first[1:]))

    expect(store.delete(ids[:2]), True)
    expect(store.client.get_document_count(), len(NOTES) - 2)
    expect(SEA in texts(store.similarity_search("sea")), False)
    await store.async_client.close()
    admin.delete_index(NAME)


for each in ENDPOINTS:
    asyncio.run(run(each))
