from airflow.sdk import Asset

# Each event's extra has the release's ref.
CURRENT_RELEASE = Asset("anlam_corpus_release")
