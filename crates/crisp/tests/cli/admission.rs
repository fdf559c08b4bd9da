//! Admission where a CRD is no guide: grants, rows, and clusters that lack an API. The parity suite has the rest.
