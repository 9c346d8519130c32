# tasks/, files/proofs/ and catalogue/ add this component; see docs/tasks.md.
stack: [faiss]
faiss_index: HNSW32
