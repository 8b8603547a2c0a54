tephra_layer(schedule
  SOURCES blocking.cpp network_exchange.cpp peer_exchange.cpp plan.cpp rank_factor.cpp
          streaming.cpp tiles.cpp
  USES tephra_kernels tephra_transfer)
