dspc_embed(Styles.inc page.css)
target_sources(dspc PRIVATE
  Journal.cpp Page.cpp PollyLoops.cpp ProfileText.cpp ScopReport.cpp)
