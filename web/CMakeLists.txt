# Bundles the console into this folder of the build, from which server/api/assets.c embeds it.
find_program(NPM npm REQUIRED)
set(packages ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
set(manifests ${CMAKE_CURRENT_SOURCE_DIR}/package.json ${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json)

add_custom_command(
    OUTPUT licences.txt
    DEPENDS ${manifests}
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    COMMAND tail -n +1 node_modules/preact/LICENSE node_modules/uplot/LICENSE > licences.txt
    COMMENT "Installing the console's libraries")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
    OUTPUT console.js console.css index.html icon.svg console_digests.h
    DEPENDS ${sources} tsconfig.json ${CMAKE_CURRENT_BINARY_DIR}/licences.txt
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${packages} ${packages}/.bin/esbuild --bundle --minify
            --target=es2022 --charset=utf8 --log-level=warning --outdir=.
            console=${CMAKE_CURRENT_SOURCE_DIR}/src/main.tsx
            console=${CMAKE_CURRENT_SOURCE_DIR}/src/style/console.css
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/src/index.html
            ${CMAKE_CURRENT_SOURCE_DIR}/src/icon.svg .
    COMMAND ${CMAKE_COMMAND} -E sha256sum console.js console.css index.html icon.svg licences.txt
            | sed "s,^,// ," > console_digests.h
    VERBATIM
    COMMENT "Bundling the console")
add_custom_target(console DEPENDS console.js)
