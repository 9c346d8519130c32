"""Exercise 1: which of two sentences is nearer to a question?"""

from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = ["Where does the cat sleep?", "Interest rates rose again.", "The kitten naps on the sofa."]

tokens = AutoTokenizer.from_pretrained(NAME)(SENTENCES, padding=True, return_tensors="pt")
states = AutoModel.from_pretrained(NAME)(**tokens).last_hidden_state
vectors = (states * tokens["attention_mask"].unsqueeze(-1)).sum(dim=1)
vectors = vectors / vectors.norm(dim=1, keepdim=True)
print(SENTENCES[1 + int((vectors[1:] @ vectors[0]).argmax())])
