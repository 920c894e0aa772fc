//! Groups, matching, message protocols, requests and progress.
