/* The API's description, from the declarations of the operations. */
#pragma once

/* OpenAPI 3.1 as JSON. The caller frees it. */
char *openapi_document(void);
