# tasks/, files/proofs/ and catalogue/ add this component; see docs/guides/own-task.md.
stack: [faiss]
faiss_index: HNSW32
